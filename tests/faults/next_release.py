"""The `oldgrowth` command of a release that has one more revision of the schema.

That revision empties the log and fills it again. So half of it would lose everything, and the whole of it
leaves the tables as they were.
"""

import shutil
import sys
from pathlib import Path

import migrations
from service.launch import main

REVISION = "next"
_SCRIPT = f"""
from alembic import op

revision, down_revision = {REVISION!r}, {migrations.REVISIONS[-1]!r}

def upgrade():
    op.execute("CREATE TABLE events_aside AS TABLE events")
    op.execute("ALTER TABLE events DISABLE TRIGGER events_are_kept")
    op.execute("TRUNCATE events")
    op.execute("ALTER TABLE events ENABLE TRIGGER events_are_kept")
    op.execute("INSERT INTO events TABLE events_aside")
    op.execute("DROP TABLE events_aside")
"""

if __name__ == "__main__":
    folder = Path(sys.argv.pop(1))
    shutil.copytree(Path(migrations.__file__).parent, folder, dirs_exist_ok=True)
    (folder / "versions" / "next.py").write_text(_SCRIPT)
    migrations.__file__ = str(folder / "__init__.py")
    migrations.REVISIONS += (REVISION,)
    sys.exit(main())
