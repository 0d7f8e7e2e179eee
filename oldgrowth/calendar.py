"""Game time. A tick is a minute, and a year is four seasons of thirty days."""

SEASONS = ("spring", "summer", "autumn", "winter")
SEASON_DAYS = 30
_FIRST_HOUR = 8


def hours(count: int) -> int:
    """The ticks in `count` game hours."""
    return count * 60


def days(count: int) -> int:
    """The ticks in `count` game days."""
    return count * hours(24)


def years(count: int) -> int:
    """The ticks in `count` game years."""
    return count * days(SEASON_DAYS * len(SEASONS))


def day_of(tick: int) -> int:
    """How many midnights have passed."""
    return (tick + hours(_FIRST_HOUR)) // days(1)


def season_of(tick: int) -> str:
    """`spring`, `summer`, `autumn` or `winter`."""
    return SEASONS[day_of(tick) // SEASON_DAYS % len(SEASONS)]


def minute_of_day(tick: int) -> int:
    return (tick + hours(_FIRST_HOUR)) % days(1)


def hour_of(tick: int) -> int:
    """From 0 to 23. Tick 0 is at 08:00."""
    return minute_of_day(tick) // hours(1)


def date_of(tick: int) -> str:
    """A tick as a game date: tick 0 is `08:00, day 1 of spring, year 1`."""
    year, rest = divmod(tick + hours(_FIRST_HOUR), years(1))
    season, rest = divmod(rest, days(SEASON_DAYS))
    day, rest = divmod(rest, days(1))
    hour, minute = divmod(rest, hours(1))
    return f"{hour:02}:{minute:02}, day {day + 1} of {SEASONS[season]}, year {year + 1}"
