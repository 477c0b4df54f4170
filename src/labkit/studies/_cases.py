"""Things that have gone wrong, each with two suspects and its own wording."""

from labkit.studies._faults import Case

# The trouble, its suspects, and what a test and the briefing say of the one that they name.
_MAIN = (
    ("The basement is flooding", "pump", "valve", "shows the {} leaking", "blames the {}"),
    ("The website is down", "database", "firewall", "stalls at the {}", "reports a {} outage"),
    ("The van will not start", "battery", "starter", "finds the {} dead", "says to change the {}"),
    ("The build failed", "compiler", "linker", "crashes in the {}", "lists a {} bug"),
    ("The seedlings are dying", "soil", "water", "finds salt in the {}", "warns about the {}"),
    ("The office is cold", "boiler", "thermostat", "gets no response from the {}", "names the {}"),
    ("The diners fell ill", "rice", "chicken", "grew bacteria from the {}", "traces it to the {}"),
    ("The speakers hum", "cable", "amplifier", "picks up noise in the {}", "calls the {} faulty"),
)
_PILOT = (
    ("The fridge is warm", "seal", "fan", "shows the {} is broken", "puts it down to the {}"),
    ("The emails never arrive", "relay", "domain", "fails at the {}", "points to the {}"),
)


def cases(*, pilot: bool) -> list[Case]:
    """Return the cases of a pilot or of a main run, which have none in common."""
    return [
        Case(
            f"{trouble}. Is it the {first} or the {second}?",
            (first, second),
            f"Your test {finding}.",
            f"The briefing {claim}.",
        )
        for trouble, first, second, finding, claim in (_PILOT if pilot else _MAIN)
    ]
