"""`lmde account`."""

from argparse import Namespace

from django.core.exceptions import ValidationError

from lmde_cli.server import set_up, sign_in_link
from lmde_core.errors import InputError


def account(arguments: Namespace) -> None:
    set_up()
    if arguments.disable or arguments.enable or arguments.staff:
        print(_change(arguments))
        return
    try:
        print(sign_in_link(arguments.name, arguments.port))
    except ValidationError as error:
        raise InputError(f"{arguments.name}: {error.messages[0]}") from None


def _change(arguments: Namespace) -> str:
    from webapp.projects.ending import disable
    from webapp.teams.accounts import enable, find_account, make_staff

    if not (user := find_account(arguments.name)):
        raise InputError(f"there is no account named {arguments.name}")
    if arguments.disable:
        return "\n".join(disable(user))
    return enable(user) if arguments.enable else make_staff(user)
