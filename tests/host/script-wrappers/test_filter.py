# SPDX-License-Identifier: GPL-2.0
"""--filter reaches the bundled scripts whole, wherever it is typed."""

import json
import re
import shutil

import pytest

from support import PERF, TREE, cbuild, run

# It keeps the workload's 100 faults only if no shell has had a go at it.
FILTER = """sym ~ 'touch_al*' && comm != "$HOME `id` ; * \\\\" """
FAULTS = ["-e", "page-faults/period=1/u", "-NB", "--no-bpf-event"]

# Python runs this first, so that gecko.py starts no server and no browser.
OFFLINE = """import http.server, time, webbrowser
http.server.test = webbrowser.open = time.sleep = lambda *args: None
"""


@pytest.fixture(scope="module", name="home")
def home_fixture(new_folder):
    """An exec path with the scripts, and a template in place of the one that is downloaded."""
    home = new_folder()
    shutil.copytree(TREE / "tools/perf/scripts/python", home / "scripts/python")
    script = home / "scripts/python/flamegraph.py"
    text, count = re.subn(r'default="/usr/share/\S*html"', f'default="{home}/template"',
                          script.read_text())
    assert count == 1
    script.write_text(text)
    (home / "template").write_text("/** @flamegraph_json **/")
    (home / "sitecustomize.py").write_text(OFFLINE)
    (home / "perf").symlink_to(PERF)
    run(PERF, "record", "-o", "perf.data", "-g", *FAULTS, app(), cwd=home, check=True)
    return home


def app():
    return cbuild.workload("inlined-faults")


@pytest.fixture(name="script")
def script_fixture(home, work):
    def script(*words, check=True):
        return run(PERF, "script", *words, cwd=work, check=check, timeout=60,
                   env={"PERF_EXEC_PATH": str(home), "PYTHONPATH": str(home)})
    return script


def flame_total(node):
    return node["v"] + sum(map(flame_total, node["c"]))


def samples_drawn(name, work, done):
    if name == "flamegraph":
        return flame_total(json.loads((work / "flamegraph.html").read_text()))
    if name == "gecko":
        profile = json.loads((work / "gecko_profile.json").read_text())
        return sum(len(thread["samples"]["data"]) for thread in profile["threads"])
    return sum(int(line.split()[-1]) for line in done.stdout.splitlines())


@pytest.mark.parametrize("name", ["flamegraph", "gecko", "stackcollapse"])
@pytest.mark.parametrize("form", ["--filter F report NAME", "report NAME --filter F",
                                  "--filter F NAME RECORD", "NAME --filter F RECORD"])
def test_a_script_draws_what_the_filter_keeps(home, work, script, name, form):
    shutil.copy(home / "perf.data", work)
    values = {"F": [FILTER], "NAME": [name], "RECORD": [*FAULTS, app()]}
    done = script(*(word for part in form.split() for word in values.get(part, [part])))
    assert samples_drawn(name, work, done) == 100


def test_filters_are_anded_and_the_other_arguments_arrive(home, work, script):
    def drawn(*words):
        script("-i", home / "perf.data", *words, "--save-only", "gecko_profile.json")
        return samples_drawn("gecko", work, None)

    either = "sym == touch_all || sym != touch_all"
    assert drawn("report", "gecko") > 100
    assert drawn("--filter", either, "report", f"--filter={FILTER}", "gecko") == 100
    assert drawn("--filter", FILTER, "report", "gecko", "--filter", either) == 100


@pytest.mark.parametrize("words, said", [
    ("report flamegraph --filter sym==", "expected a value"),
    ("report flamegraph --filter", "the expression is missing"),
    ("--filter pid>1 record flamegraph true", "among the record options"),
    ("--filter pid>1 record true", "among the record options")])
def test_a_mistake_is_named_and_nothing_is_written(work, script, words, said):
    done = script(*words.split(), check=False)
    assert done.returncode == 129 and said in done.stderr
    assert not list(work.iterdir())


def test_a_record_wrapper_keeps_its_arguments_whole(script):
    script("record", "event_analyzing_sample", "-o", "perf.data", *FAULTS, "--filter", FILTER,
           app())
    assert len(script("-F", "ip").stdout.split()) == 100


def test_a_filter_in_a_file_arrives_beside_another(home, work, script):
    (work / "f").write_text(f"# the faults\n{FILTER}\n")
    done = script("-i", home / "perf.data", "--filter", "ip", "--filter", "@f", "report",
                  "stackcollapse")
    assert samples_drawn("stackcollapse", work, done) == 100


def test_the_flame_graph_has_the_header_of_its_own_recording(home, work, script):
    (work / "template").write_text("/** @options_json **/")
    script("-i", home / "perf.data", "report", "flamegraph", "--", "--template",
           work / "template")
    assert "name = page-faults" in json.loads((work / "flamegraph.html").read_text())["context"]
