"""A real JupyterLab on loopback, with one notebook open in Chromium."""

import ast
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from jupyter_client import BlockingKernelClient
from playwright.sync_api import sync_playwright

import toonshade as ts

PATIENCE = 120  # seconds, for a machine that is busy with other things
IMPORT_PATH = os.pathsep.join([str(Path(ts.__file__).parents[1]), str(Path(__file__).parent)])


def private_environment(folder):
    """Keeps Jupyter away from the user's own settings, and gives its kernels this toonshade."""
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {**{name: str(folder / name.lower()) for name in homes}, "PYTHONPATH": IMPORT_PATH}


def _until(find, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


@contextmanager
def _server(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    command = [
        *(
            sys.executable,
            "-m",
            "jupyterlab",
            "--no-browser",
            "--allow-root",
            "--expose-app-in-browser",
        ),
        *("--ip=127.0.0.1", f"--port={port}", "--port-retries=0", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    environment = {**os.environ, **private_environment(folder), "JUPYTER_TOKEN": token}
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            _until(lambda: "is running at" in Path(log.name).read_text(), log.name)
            yield f"http://127.0.0.1:{port}/doc/tree/test.ipynb?token={token}"
        finally:
            server.terminate()


class Lab:
    def __init__(self, page, kernel, outside, errors):
        self.page, self._kernel = page, kernel
        self.outside_requests, self.page_errors = outside, errors

    def run(self, code):
        """Runs `code` as the notebook's cell, and returns the widget that it shows."""
        self.page.evaluate(
            """async (code) => {
                const panel = jupyterapp.shell.currentWidget;
                panel.content.widgets[0].model.sharedModel.setSource(code);
                await jupyterapp.commands.execute("notebook:run-all-cells");
            }""",
            code,
        )
        self.page.locator(".toon-picture[src], [data-mime-type*=stderr]").first.wait_for()
        assert self.page.locator("[data-mime-type*=stderr]").all_inner_texts() == []
        return self.page.locator(".toon-tweak")

    def value(self, expression):
        """The value of a Python expression in the notebook's kernel. It must be a literal."""
        reply = self._kernel.execute(
            "", True, user_expressions={"x": f"repr({expression})"}, reply=True, timeout=PATIENCE
        )
        result = reply["content"]["user_expressions"]["x"]
        assert result["status"] == "ok", result["evalue"]
        return ast.literal_eval(ast.literal_eval(result["data"]["text/plain"]))

    def theme(self, name):
        self.page.evaluate(
            "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})", name
        )
        self.page.locator(f"body[data-jp-theme-name='{name}']").wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")


@contextmanager
def open_lab(folder, chromium):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "test.ipynb")
    settings = folder / "jupyter_config_dir/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    with ExitStack() as stack:
        address = stack.enter_context(_server(folder))
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium)
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        outside, errors = [], []
        page.route(
            lambda url: urlsplit(url).hostname not in ("127.0.0.1", None),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.goto(address)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        page.on("pageerror", lambda error: errors.append(error.stack))
        kernel = BlockingKernelClient()
        (connection,) = (folder / "jupyter_runtime_dir").glob("kernel-*.json")
        kernel.load_connection_file(connection)
        kernel.start_channels(iopub=False, stdin=False, hb=False, control=False)
        stack.callback(kernel.stop_channels)
        yield Lab(page, kernel, outside, errors)
