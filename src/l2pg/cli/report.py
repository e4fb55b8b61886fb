"""`l2pg report`: turn a file of reviews into a page or a workbook for the client."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from l2pg.cli.common import (
    AnyLanguageOption,
    DeviceOption,
    DomainOption,
    EffortOption,
    JsonOption,
    StoreOption,
    emit_json,
    notice,
    store_or_starter,
)
from l2pg.cli.table_options import (
    DateOrderOption,
    FileArgument,
    LabelMapOption,
    SheetOption,
    TextOption,
    read_options,
)

if TYPE_CHECKING:
    from l2pg.reports import Report


def report(
    file: FileArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="An .html page, an .xlsx workbook, or .json counts for a later --since. Without "
            "it, only the findings are printed.",
        ),
    ] = None,
    domain: DomainOption = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Compare this column's groups. It can be repeated."),
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Show the trend over this column's dates.")
    ] = None,
    date_order: DateOrderOption = None,
    aspects: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST", help="Your own themes, as in 'food,service,price:cost|value'."
        ),
    ] = None,
    since: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="EARLIER.json", help="Say what changed since that report. It can be repeated."
        ),
    ] = None,
    title: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The heading. Default: the domain's or the file's name."),
    ] = None,
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your own words, under the heading.")
    ] = None,
    logo: Annotated[
        Path | None, typer.Option(metavar="IMAGE", help="A .png, .jpg, .gif or .svg to head it.")
    ] = None,
    quotes: Annotated[
        bool, typer.Option(help="Quote and list reviews. Without, it holds no review text.")
    ] = True,
    keep_details: Annotated[
        bool, typer.Option("--keep-details", help="Do not mask contact details, codes and names.")
    ] = False,
    auto: Annotated[
        bool,
        typer.Option(help="Find columns of groups, dates and ratings that no option names."),
    ] = True,
    text: TextOption = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="The ratings or labels to set against the words."),
    ] = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    effort: EffortOption = "normal",
    any_language: AnyLanguageOption = False,
    store: StoreOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Report what to fix first, how people feel, and what changed. It needs no labels."""
    from l2pg.reports import make_report
    from l2pg.reports.report import check_report_path

    if output:
        check_report_path(output, file, since or ())
    made = make_report(
        file,
        store_or_starter(store, domain, device),
        domain,
        by=by or (),
        date=date,
        date_order=date_order,
        aspects=",".join(aspects or ()),
        since=since or (),
        title=title,
        note=note,
        logo=logo,
        quotes=quotes,
        keep_details=keep_details,
        auto=auto,
        options=read_options(text, label, label_map, sheet),
        effort=effort,
        any_language=any_language,
    )
    for line in made.notices:
        notice(line)
    if output:
        made.save(output)
    if as_json:
        emit_json(made.to_json())
    else:
        typer.echo(made.summary())
    if output:
        notice(f"Wrote {output}. {_holds(made, output)}")
    elif not as_json:
        notice("For the whole report, give -o report.html or -o report.xlsx.")


def _holds(made: "Report", output: Path) -> str:
    if output.suffix.lower() == ".json":
        return "It holds counts, and no review text." + (not made.lasting) * (
            " Its themes were found in this file alone, so a later --since cannot compare them. "
            "Before you delete the reviews, keep the themes with `l2pg themes FILE --domain NAME`, "
            "and report again with that domain."
        )
    if not made.presentation.quotes:
        return "It holds no review text."
    if made.presentation.keep_details:
        return "It holds review text, with any personal details."
    return "It holds review text, in which personal details are masked. Some names may remain."
