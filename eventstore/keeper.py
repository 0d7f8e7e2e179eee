"""The parent of an embedded Postgres. It stops Postgres when no user is left, however they ended.

Run as a script, with the standard library alone: `keeper.py SETTINGS_AS_JSON`.
"""

import fcntl
import json
import shutil
import signal
import subprocess
import sys
import threading


def main() -> None:
    settings = json.loads(sys.argv[1])
    postgres = subprocess.Popen(settings["command"], **settings["options"])

    def stop_when_unused() -> None:
        # Each user holds this lock shared, and the system lets go of it for one that dies. It then stays
        # held here until the end, which keeps a newcomer waiting until Postgres has stopped.
        fcntl.flock(settings["users"], fcntl.LOCK_EX)
        postgres.send_signal(signal.SIGINT)

    threading.Thread(target=stop_when_unused, daemon=True).start()
    postgres.wait()
    shutil.rmtree(settings["scratch"], ignore_errors=True)


if __name__ == "__main__":
    main()
