import pytest
from playwright.sync_api import expect

from fabric.jobs.workload import Workload
from tests.support.pages import link_to, open_app
from tests.support.slurm import NODES, TOPOLOGY

SACCT = "JobID|Elapsed|AllocTRES\n1|02:00:00|cpu=64,gres/gpu=512,node=64\n2|01:00:00|cpu=8,gres/gpu=16,node=2\n"
FEW_JOBS, LARGE_JOBS = link_to(workload=Workload(job_count=100)), link_to(workload=Workload(mix="large-training"))


def send(visitor, popover, shown, **files):
    page = visitor.page
    page.get_by_test_id("stPopoverButton").filter(has_text=popover).click()
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    with visitor.rerun():
        page.locator("input[type=file]").set_input_files(payloads)
        expect(page.get_by_text(shown).first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("input[type=file]")).to_have_count(0)


def submit(visitor, text):
    box = visitor.page.get_by_role("textbox", name="sbatch options")
    with visitor.rerun():
        box.fill(text)
        box.press("Control+Enter")


def mix_row(visitor, label):
    row = visitor.page.locator("table.sheet tr").filter(has_text=label)
    expect(row).to_be_visible()
    return row.locator("td").all_inner_texts()


def test_a_job_is_placed_and_a_mix_compared_on_two_designs(visit):
    visitor = visit("/")
    visitor.click("Pin")
    visitor.choose("Preset", "Oversubscribed 2:1")
    visitor.click("Pin")
    visitor.switch_to("Jobs")
    expect(visitor.headline).to_contain_text("leaves")
    visitor.click("Use this")
    expect(visitor.headline).to_have_text("The job gets 32 GPUs on 4 nodes under 1 leaf")
    # One port of 200 Gbit/s a node, of which large messages reach 95%.
    assert visitor.metrics()["All-reduce"] == "≈ 23.8 GB/s"

    submit(visitor, "#!/bin/bash\n#SBATCH -N2\n#SBATCH --gres=gpu:4 --mem=9G\nexport TOKEN=private\n#SBATCH -c8\n")
    box = visitor.page.get_by_role("textbox", name="sbatch options")
    assert "private" in box.input_value()
    visitor.reload()
    expect(visitor.headline).to_contain_text("8 GPUs on 2 nodes")
    assert "#SBATCH --gres=gpu:4 --mem=9G" in box.input_value() and "private" not in box.input_value()
    for warning in ("--mem affects placement", "sbatch ignores line 5"):
        expect(visitor.page.get_by_text(warning)).to_be_visible()

    send(visitor, "sacct", "as the mix Your sacct jobs", **{"jobs.txt": SACCT})
    visitor.click("Job mix")
    expect(visitor.headline).to_contain_text("Jobs keep")
    headline = visitor.headline.inner_text()
    visitor.click("Run this mix on each pinned design")
    full, half = mix_row(visitor, "All-to-all kept, mean")
    expect(visitor.page.get_by_text("What a job mix gets")).to_be_in_viewport()
    assert full == "100%" and 50 <= int(half[:-1]) < 90 and f"keep {half}" in headline
    assert mix_row(visit(visitor.page.url), "All-to-all kept, mean") == [full, half]


def test_a_site_loads_file_by_file_and_a_long_run_is_abandoned(visit):
    visitor = visit("/jobs?cluster=idle")
    send(visitor, "Slurm files", "one flat network", **{"slurm.conf": NODES, "gres.conf": ""})
    send(visitor, "Slurm files", "128 GPUs under 4 leaves", **{"hall.topology.conf": TOPOLOGY})
    expect(visitor.page.locator("table.sheet")).to_contain_text("n[01-04]")
    assert visitor.metrics()["All-reduce"] == "unknown"
    visitor.click("Back to the design")

    visitor.click("Job mix")
    visitor.slider("Jobs to run").press("End")
    expect(visitor.page.get_by_text("Placing jobs")).to_contain_text("of 200,")
    visitor.slider("Jobs to run").press("Home")
    expect(visitor.page.get_by_text("Of 500 jobs")).to_be_visible()


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ({"sbatch": "--gpu-per-node=8"}, "The request cannot be read"),
        ({"sbatch": "--gres=gpu:9"}, "Slurm refuses the job"),
        ({"sbatch": "-N288 --exclusive"}, "The job waits"),
        ({"sbatch": "-N1"}, "1 CPU on 1 node"),
        ({"sbatch": "-N200 --gpus-per-node=8", "cluster": "idle", "radix": 8, "nodes": 128}, "The job waits"),
        ({"sbatch": "-N128 --gpus-per-node=8", "cluster": "idle", "radix": 8, "nodes": 128}, "under 32 leaves"),
        ({"radix": 4, "leaves": 900}, "cannot be placed"),
        ({"leaves": 1, "nodes": 1, "cluster": "idle"}, "2 GPUs on 1 node"),
        ({"family": "dragonfly", "groups": 4, "node": "gh200-4", "tab": "mix", **FEW_JOBS}, "Jobs keep"),
        ({"node": "gb200-nvl72", "radix": 144, "leaves": 4, "tab": "mix", **FEW_JOBS}, "Jobs keep"),
        (
            {"node": "gb200-nvl72", "radix": 144, "leaves": 4, "sbatch": "-N24 --segment=12", "cluster": "idle"},
            "24 nodes in 2 blocks",
        ),
        ({"node": "gh200-4", "nodes": 1, "tab": "mix", **LARGE_JOBS}, "This mix cannot be run"),
    ],
)
def test_any_link_gets_an_answer(link, words):
    app = open_app("jobs.py", **link)
    assert not app.exception
    assert words in app.title[0].value


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf\r\n", b"name,radix\nA,36"])
def test_a_file_that_is_no_sacct_output_changes_nothing(data):
    app = open_app("jobs.py", cluster="idle")
    app.file_uploader(key="sacct upload 0").set_value(("jobs.txt", data, "text/plain")).run()
    assert "No header line has an AllocTRES column" in app.error[0].value
    assert "workspace" not in app.query_params


def test_without_a_node_type_the_page_says_how_it_differs_from_the_cluster_page_and_offers_that_node():
    app = open_app("jobs.py", cluster="idle")
    assert "288 nodes, each with 8 GPUs on 1 port" in app.info[0].value and "previews 36 ×" in app.info[0].value
    app.button(key="node offer").click().run()
    previewed = open_app("cluster.py").button(key="node offer").click().run()
    assert app.session_state["session"].workspace == previewed.session_state["session"].workspace
    assert any("36 nodes with 288 GPUs" in line.value for line in app.markdown)


@pytest.mark.parametrize("order", [1, -1])
def test_an_included_file_named_like_a_main_one_does_not_replace_it(order):
    files = {
        "slurm.conf": "Include /etc/slurm/gpu-slurm.conf\nDownNodes=n16",
        "gpu-slurm.conf": NODES,
        "topology.conf": TOPOLOGY,
    }
    app = open_app("jobs.py", cluster="idle")
    uploads = [(name, text.encode(), "text/plain") for name, text in files.items()][::order]
    app.file_uploader(key="site upload 0").set_value(uploads).run()
    assert any("15 nodes with 120 GPUs" in line.value for line in app.markdown)


def test_a_script_in_the_link_outlives_a_piece_of_advice():
    script = "#!/bin/bash\n#SBATCH --gpus=32 --mem=1G\n"
    app = open_app("jobs.py", cluster="idle", **link_to(batch_script=script))
    assert app.text_area[0].value == script and "mem affects" in app.warning[0].value
    app.button(key="advice 0").click().run()
    reloaded = open_app("jobs.py", **app.query_params)
    assert "--cpus-per-gpu" in reloaded.text_area[0].value
    next(button for button in reloaded.button if button.label == "Back to my request").click().run()
    assert reloaded.text_area[0].value == script


def test_a_site_with_topology_yaml_is_drawn_as_its_blocks():
    blocks = "- topology: t\n  block:\n    blocks:\n" + "".join(
        f"    - block: r{rack}\n      nodes: n[{nodes}]\n" for rack, nodes in enumerate(("01-08", "09-16"))
    )
    app = open_app("jobs.py", cluster="idle", sbatch="-N12 --segment=6 --gres=gpu:8")
    uploads = [("slurm.conf", NODES.encode(), "text/plain"), ("topology.yml", blocks.encode(), "text/plain")]
    app.file_uploader(key="site upload 0").set_value(uploads).run()
    assert app.title[0].value == "The job gets 96 GPUs on 12 nodes in 2 blocks"
