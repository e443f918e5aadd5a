"""`lavr hint`: the prompt for some languages."""

from __future__ import annotations

import click

from monitor.cli.base import command, json_option
from monitor.cli.manifests import style_option, template_option, think_option
from monitor.config import Config
from monitor.errors import InputError


@command("hint")
@click.option("--languages", metavar="TAGS", help="The languages to name, such as ko,en. `auto` gives no hint.")
@style_option()
@think_option
@template_option
@json_option
def main(config: Config, languages: str | None, style: str, think: bool, template: str | None, as_json: bool) -> None:
    """Print a prompt that tells a speech model which languages to expect."""
    from monitor.cli.output import print_json
    from monitor.offline.hints import prompt
    from monitor.offline.languages import known_languages
    from monitor.records.values import as_tags

    tags = as_tags(languages)
    if not tags:
        raise InputError("name the languages, as in --languages ko,en")
    text = prompt(tags, style, think=think, template=template)
    if as_json:
        print_json({"languages": known_languages(tags), "prompt": text})
    else:
        click.echo(text)
