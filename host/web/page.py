"""The page's frame: Stop, the steps, what is going on, and which tab has control."""

from pathlib import Path

from fastapi import HTTPException, Response
from nicegui import Client, app, ui

from host.operator.controls import STAND, DriveCommand
from host.robots.model.skeleton import skeleton_of
from host.web.adapt import AdaptPanel
from host.web.calibrate import CalibratePanel
from host.web.camera import CameraPanel
from host.web.connect import ConnectPanel
from host.web.drive import DrivePanel
from host.web.panel import Panel, Shared, button, show_text
from host.web.questions import QuestionCard
from host.workflows.bench.workbench import Step, Workbench

_FOLDER = Path(__file__).parent
_REFRESH_SECONDS = 0.1
_PANELS: dict[Step, type[Panel]] = {
    Step.CONNECT: ConnectPanel,
    Step.CALIBRATE: CalibratePanel,
    Step.CAMERA: CameraPanel,
    Step.ADAPT: AdaptPanel,
    Step.DRIVE: DrivePanel,
}


def add_page(bench: Workbench, phone_addresses: list[str]) -> None:
    shared = Shared(bench, skeleton_of(bench.design) if bench.design else None, phone_addresses)
    app.on_shutdown(bench.end_job)

    @ui.page("/")
    def page(client: Client) -> None:
        Page(shared, client)

    @app.get("/links/{number}.stl")
    def link(number: int) -> Response:
        if not (shared.skeleton and 0 <= number < len(shared.skeleton.links)):
            raise HTTPException(404)
        return Response(shared.skeleton.links[number].stl, media_type="model/stl")

    @app.get("/camera.jpg")
    def camera() -> Response:
        return Response(bench.viewfinder.view.jpeg if bench.viewfinder else b"", media_type="image/jpeg")


class Page:
    """One browser tab. Only the one that has control is given the steps, but every tab can stop the robot."""

    def __init__(self, shared: Shared, client: Client) -> None:
        self._shared, self._bench, self._attendant = shared, shared.bench, shared.bench.attendant
        self._panel: Panel | None = None
        self._is_connected = False
        ui.add_css(_FOLDER / "bench.css")
        ui.add_body_html(f"<script>{(_FOLDER / 'bench.js').read_text('utf-8')}</script>")
        ui.colors(primary="#1565c0", negative="#c62828", positive="#2e7d32")
        self._add_header()
        with ui.column().classes("content"):
            with ui.row().classes("notice items-center") as self._elsewhere:
                ui.label("Another tab has control.")
                button("Take control", self._take_control)
            self._body = ui.column().classes("full-width")
        ui.on("stop", self._attendant.halt)
        ui.on("away", self._look_away)
        ui.on("heartbeat", lambda event: self._heartbeat(event.args))
        ui.on("nudge", lambda event: self._panel and self._panel.nudge(float(event.args)))
        client.on_connect(lambda: self._note_connection(True))
        client.on_disconnect(lambda: self._note_connection(False))
        ui.timer(_REFRESH_SECONDS, self._refresh)
        self._elsewhere.visible = False

    @property
    def _has_control(self) -> bool:
        return self._shared.in_control is self

    def _add_header(self) -> None:
        with ui.header().classes("items-center no-wrap"):
            with ui.column().classes("title"):
                ui.label(self._bench.experiment.name).props("role=heading aria-level=1").classes("text-h6 ellipsis")
                ui.label(self._bench.target.name + ", emulated" * self._bench.board.rehearsal).classes("ellipsis")
            ui.space()
            stop = ui.button("Stop", color="negative").props("unelevated aria-keyshortcuts=Space").classes("stop")
            stop.on("click", js_handler="() => bench.stop()").tooltip("Or press the space bar")

    def _note_connection(self, is_connected: bool) -> None:
        self._is_connected = is_connected
        if not is_connected:
            self._let_go()
        self._refresh()

    def _take_control(self) -> None:
        if isinstance(other := self._shared.in_control, Page):
            other._let_go()
        self._shared.in_control = self
        with self._body:
            with ui.element("nav").props("aria-label=Steps").classes("steps"):
                self._tabs = {step: self._add_tab(number, step) for number, step in enumerate(self._bench.steps, 1)}
            self._problem = ui.label().props("role=alert").classes("notice problem")
            with ui.row().classes("halted items-center") as self._halted:
                self._why = ui.label().props("role=status")
                self._go_on = button("Go on", self._attendant.go_on)
            with ui.column().classes("full-width") as self._task:
                self._task_name, self._bar = ui.label().props("role=status"), ui.linear_progress(show_value=False)
            self._question = QuestionCard(self._attendant)
            self._holder = ui.column().classes("full-width")
            self._messages = ui.label().classes("messages")
        self._show(self._shared.step)

    def _add_tab(self, number: int, step: Step) -> ui.button:
        title = step if step is not Step.DRIVE or self._bench.is_drivable else "Finish"
        return ui.button(f"{number} {title}", on_click=lambda: self._go_to(step), color=None).props("flat no-caps")

    def _let_go(self) -> None:
        if self._has_control:
            self._look_away()
            self._bench.switch_camera(False)
            self._shared.in_control = self._panel = None
            self._body.clear()

    def _look_away(self) -> None:
        if self._has_control:
            self._attendant.halt()
            self._bench.steering.steer(STAND)

    def _heartbeat(self, command: list[float]) -> None:
        if self._has_control:
            self._bench.steering.steer(DriveCommand(*command) if self._shared.step is Step.DRIVE else STAND)
            self._attendant.heartbeat()

    def _go_to(self, step: Step) -> None:
        if step is not self._shared.step:
            self._bench.leave(self._shared.step)
            self._show(step)

    def _show(self, step: Step) -> None:
        self._shared.step = step
        self._holder.clear()
        with self._holder:
            self._panel = _PANELS[step](self._shared)
        self._holder.props["data-step"] = step.lower()  # by which bench.js knows what the keys mean
        self._refresh()

    def _refresh(self) -> None:
        bench, attendant = self._bench, self._attendant
        if self._shared.in_control is None and self._is_connected:
            self._take_control()
        self._elsewhere.visible = not self._has_control
        if self._panel is None:
            return
        for step, tab in self._tabs.items():
            if tab.icon != (icon := "check_circle" if bench.is_done(step) else "radio_button_unchecked"):
                tab.icon, tab.props["aria-description"] = icon, "done" if bench.is_done(step) else "not done"
            if tab.props.get("aria-current") != (current := "step" if step is self._shared.step else "false"):
                tab.props["aria-current"] = current
        show_text(self._problem, attendant.problem)
        self._halted.visible = bench.may_be_moving and (attendant.is_halted or attendant.is_paused)
        self._go_on.visible = bench.job is self._shared.step
        why = "Stopped. Nothing moves until you go on." if attendant.is_halted else "Paused after this trial."
        self._why.text = why if self._go_on.visible else f"{bench.job} waits for you in its own step."
        self._task.visible = (task := attendant.task) is not None
        if task:
            self._task_name.text, self._bar.value = f"{task.description}...", round(task.share or 0, 2)
        self._messages.text = "\n".join(attendant.messages.copy())
        self._question.refresh()
        self._panel.refresh()
