"""The `gapwalk` command. Command modules import heavy libraries inside their functions only."""

import signal
import sys
from collections.abc import Callable

import typer

from host.cli import adapt, board, camera, controllers, results, runs, setup, sources, trial
from host.errors import GapwalkError

INTERRUPTED = 130


def make_app(*commands: Callable[..., None], about: str | None = None) -> typer.Typer:
    app = typer.Typer(
        help=about, no_args_is_help=len(commands) > 1, add_completion=False, pretty_exceptions_enable=False
    )
    for command in commands:
        app.command()(command)
    return app


def run(app: typer.Typer) -> None:
    """Run the app, and turn failures into a message and an exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # treat it as Ctrl-C, which stops the motors
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except GapwalkError as error:
        print(f"gapwalk: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(
            f"gapwalk: {where}{error.strerror or error}. Check the path, its permissions and the disk.", file=sys.stderr
        )
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        from host.usercode import explain_user_error

        if (explained := explain_user_error(error)) is None:
            raise
        print(f"gapwalk: {explained}", file=sys.stderr)
        sys.exit(explained.exit_code)


def gapwalk_app() -> typer.Typer:
    modules = (runs, adapt, controllers, sources, board, trial, camera, results, setup)
    commands = [command for module in modules for command in module.COMMANDS]
    return make_app(
        *commands, about="Evolve a robot's controller, put it on the robot, and let the robot steer evolution."
    )


def main() -> None:
    run(gapwalk_app())
