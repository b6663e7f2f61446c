"""The `gapwalk` command. Each command imports its workflow inside its function, so that --help stays quick."""

import sys
from collections.abc import Callable
from importlib import metadata
from typing import Annotated

import typer

from host.cli import bench, board, camera, controllers, process, results, runs, setup, starter
from host.support.errors import GapwalkError

INTERRUPTED = 130


def make_app(*commands: Callable[..., None], about: str | None = None) -> typer.Typer:
    app = typer.Typer(
        help=about,
        no_args_is_help=len(commands) > 1,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # the other style gives each flag a type, as if it took a value
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 120},
    )
    for command in commands:
        app.command()(command)
    return app


def run(app: typer.Typer) -> None:
    """Run the app, and turn failures into a message and an exit code."""
    process.open_streams()
    try:
        with process.ending_as_at_ctrl_c(), process.showing_log():
            try:
                app()
            except SystemExit:
                sys.stdout.flush()  # so that a full disk is reported below
                raise
    except GapwalkError as error:
        print(f"gapwalk: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        process.drop_output()
        if isinstance(error, BrokenPipeError):  # as with `| head`
            sys.exit(1)
        where = f"{error.filename}: " if error.filename else ""
        print(
            f"gapwalk: {where}{error.strerror or error}. Check the path, its permissions and the disk.", file=sys.stderr
        )
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        from host.support.usercode import explain_user_error

        if (explained := explain_user_error(error)) is None:
            raise
        print(f"gapwalk: {explained}", file=sys.stderr)
        sys.exit(explained.exit_code)


def gapwalk_app() -> typer.Typer:
    app = make_app(
        *(starter.init, runs.evolve, runs.resume, runs.export, runs.adapt),
        *(controllers.evaluate, controllers.replay, controllers.generate, controllers.build),
        *(board.flash, board.verify, board.emulate, board.trial, board.drive, bench.bench),
        *(camera.marker, camera.track),
        *(results.study, results.report),
        *(setup.calibrate, setup.doctor, setup.targets),
        about="Evolve a robot's controller, put it on the robot, and let the robot steer evolution.",
    )
    app.callback()(_options)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gapwalk {metadata.version('gapwalk')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    process.collect_garbage_less()
    run(gapwalk_app())
