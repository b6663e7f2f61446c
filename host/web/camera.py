"""The step Camera: the live picture, for aiming it."""

from itertools import count

from nicegui import ui

from host.web.panel import Panel, button, heading, show_text
from host.workflows.bench.workbench import Step


class CameraPanel(Panel):
    def build(self) -> None:
        self._jpeg, self._frames = b"", count()
        with ui.element().classes("columns wide-first"):
            self._picture = (
                ui.interactive_image().classes("picture").props('role=img aria-label="What the camera sees"')
            )
            with ui.column():
                heading("Aim the camera")
                ui.label(
                    "The camera scores each trial. Print the marker that the command gapwalk marker makes, and "
                    "fix it on the robot's back. Look down on the floor from above."
                )
                self._switch = button("", lambda: self.bench.switch_camera(self.bench.viewfinder is None))
                self._advice = ui.label().props("role=status").classes("notice")
                with ui.column() as self._walk:
                    ui.label("The green arrow must point to the robot's front. Its path is drawn in blue.")
                    if self.bench.is_drivable:
                        button("Take a few steps", self.bench.take_a_few_steps, main=False)

    def refresh(self) -> None:
        view = finder.view if (finder := self.bench.viewfinder) else None
        self._switch.text = f"Switch the camera {'off' if view else 'on'}"
        self._switch.enabled = self.bench.job is not Step.ADAPT  # which has the camera
        self._picture.visible = self._walk.visible = bool(view and view.jpeg)
        show_text(self._advice, view.advice if view else "")
        if view and view.jpeg and view.jpeg is not self._jpeg:
            self._jpeg, self._picture.source = view.jpeg, f"camera.jpg?frame={next(self._frames)}"
