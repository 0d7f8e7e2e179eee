"""Evennia's own commands, and one more, which the benchmark edits."""

from evennia import Command, default_cmds


class Ping(Command):
    key = "ping"

    def func(self):
        self.caller.msg("pong EDITION.")


class CharacterCmdSet(default_cmds.CharacterCmdSet):
    def at_cmdset_creation(self):
        super().at_cmdset_creation()
        self.add(Ping)


AccountCmdSet = default_cmds.AccountCmdSet
UnloggedinCmdSet = default_cmds.UnloggedinCmdSet
SessionCmdSet = default_cmds.SessionCmdSet
