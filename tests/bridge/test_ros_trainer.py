import json

from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from slipstream import storage
from slipstream.runs.table import read_rows
from slipstream_ros.topics import LATCHED


def test_repaint_trains_over_ros_and_can_be_paused_saved_and_stopped(start, probe, racer, tmp_path):
    start("simulator", track="oval")
    overrides = f"transfer.teachers={racer} steps=10000000 ppo.rollout_steps=128"
    overrides += " transfer.method=repaint evaluation.every=3 evaluation.episodes=1"
    trainer = start("trainer", track="oval", simulator="ros", overrides=overrides, out="run")
    progress, run = probe.listen(String, "trainer/progress", LATCHED), tmp_path / "run"
    probe.spin_until(lambda: len(progress) >= 4 or trainer.poll())

    assert probe.call(SetBool, "trainer/pause", data=True).success
    assert probe.call(Trigger, "trainer/save").success
    saved = storage.load(run / "checkpoint.safetensors", "checkpoint")["progress"]["iteration"]
    probe.spin(1.5)
    assert json.loads(progress[-1].data)["iteration"] == saved

    assert probe.call(SetBool, "trainer/pause", data=False).success
    probe.spin_until(lambda: json.loads(progress[-1].data)["iteration"] > saved)
    assert probe.call(Trigger, "trainer/stop").success
    assert trainer.wait(60) == 0
    rows = read_rows(run / "metrics.csv")
    assert [int(row["iteration"]) for row in rows] == list(range(1, len(rows) + 1))
    assert 0 < float(rows[1]["kept_share"]) < 1
    assert rows[2]["eval/mean_return"]
    assert (run / "report.html").exists()


def test_it_gives_the_command_lines_result_on_any_environment(start, train):
    trainer = start(
        "trainer", config="CartPole-v1", overrides="steps=4096 ppo.epochs=2", out="node"
    )
    direct = train("CartPole-v1", {"ppo.epochs": 2}, steps=4096)
    assert trainer.wait(90) == 0
    policies = [
        storage.load(run / "last.safetensors", "policy")["weights"]
        for run in (direct, direct.parents[1] / "node")
    ]
    assert all((policies[0][name] == values).all() for name, values in policies[1].items())


def test_adversarial_transfer_runs_in_the_node(start, probe, racer):
    overrides = f"transfer.teachers={racer} transfer.method=adversarial steps=512"
    overrides += " ppo.rollout_steps=256 evaluation.episodes=1 evaluation.max_steps=10"
    trainer = start("trainer", track="oval", overrides=overrides, out="run")
    progress = probe.listen(String, "trainer/progress", LATCHED)
    probe.spin_until(lambda: progress or trainer.poll() is not None)
    assert 0 < json.loads(progress[-1].data)["discriminator_accuracy"] <= 1
    assert trainer.wait(90) == 0


def test_a_bad_override_gets_one_line(start):
    trainer = start("trainer", overrides="env.trak=oval")
    assert trainer.wait(60) == 1
    (line,) = trainer.log.splitlines()
    assert "did you mean 'track'" in line
