"""`lavr hint`: the prompt for some languages."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from monitor.cli import options
from monitor.cli.base import command, json_option
from monitor.cli.manifests import style_option, template_option, think_option
from monitor.config import Config
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.adapters.store.location import Location


@command("hint")
@click.option("--languages", metavar="TAGS", help="The languages to name, such as ko,en. `auto` gives no hint.")
@click.option("--user", metavar="ID", help="Instead, a user's languages: those in --settings, and habits in the store.")
@click.option("--settings", type=click.Path(exists=True, dir_okay=False, allow_dash=True), help="Users' languages.")
@options.store_options
@options.secret_option
@style_option()
@think_option
@template_option
@json_option
def main(
    config: Config,
    languages: str | None,
    user: str | None,
    settings: str | None,
    store: Location,
    secret: str | None,
    style: str,
    think: bool,
    template: str | None,
    as_json: bool,
) -> None:
    """Print a prompt that tells a speech model which languages to expect."""
    from monitor.cli.output import print_json
    from monitor.offline.hints import prompt
    from monitor.offline.languages import known_languages
    from monitor.records.values import as_tags

    if user is None:
        tags = as_tags(languages)
    elif settings:
        from monitor.service.hints import languages_of_user

        with store.reading() as database:
            tags = languages_of_user(user, settings, database, config, secret)
    else:
        raise InputError("--user needs --settings FILE")
    if not tags:
        raise InputError(
            "this user has no language settings" if user else "name the languages, as in --languages ko,en"
        )
    text = prompt(tags, style, think=think, template=template)
    if as_json:
        print_json({"languages": known_languages(tags), "prompt": text})
    else:
        click.echo(text)
