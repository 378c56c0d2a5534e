"""Lets a config excuse a user's code from one check."""

from collections.abc import Callable

from kembench.catalog.additions import Waiver
from kembench.checks.answers.under_test import VariantUnderTest
from kembench.errors import CheckError


def unless_waived(tested: VariantUnderTest, waiver: Waiver, check: Callable[[], str]) -> str:
    """What the check says when it passes. If it fails, the user learns that it can be waived."""
    if tested.variant.waived == waiver:
        return f"{waiver} waived"
    try:
        return check()
    except CheckError as error:
        raise waivable(tested, waiver, str(error)) from error


def waivable(tested: VariantUnderTest, waiver: Waiver, message: str) -> CheckError:
    if tested.build.catalog.implementation_of(tested.variant) and not tested.variant.waived:
        message += (
            f'\nto time it with this flaw, set waive = "{waiver}" under [impl.NAME] in a config'
        )
    return CheckError(message)
