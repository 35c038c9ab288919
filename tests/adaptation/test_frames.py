import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from slipstream import InputError
from slipstream.adaptation import frames
from slipstream.adaptation.frames import read_frames
from slipstream.reports.video import write_video

STORE = get_typestore(Stores.ROS2_JAZZY)
COUNT = 60


def picture(number, width=320):
    """In RGB: red on the left, and a grey that tells its number on the right."""
    rgb = np.full((240, width, 3), 100 + 2 * number, np.uint8)
    rgb[:, : width // 2] = (200, 0, 0)
    return rgb


def assert_pictures(found, tolerance=0):
    assert found.shape == (COUNT, 120, 160, 1)
    assert found[:, 60, 20, 0].tolist() == pytest.approx([60] * COUNT, abs=tolerance)
    assert found[:, 60, 140, 0].tolist() == pytest.approx(range(100, 220, 2), abs=tolerance)


def message(rgb, encoding):
    types = STORE.types
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](0, 0), "")
    if encoding == "png":
        data = cv2.imencode(".png", rgb[..., ::-1])[1].ravel()
        return types["sensor_msgs/msg/CompressedImage"](header, "png", data)
    code = {"bgra8": cv2.COLOR_RGB2BGRA, "mono8": cv2.COLOR_RGB2GRAY}.get(encoding)
    rows = (rgb if code is None else cv2.cvtColor(rgb, code)).reshape(len(rgb), -1)
    rows = np.pad(rows, ((0, 0), (0, 8)))
    size = (*rgb.shape[:2], encoding, 0, rows.shape[1])
    return types["sensor_msgs/msg/Image"](header, *size, rows.ravel())


def write_bag(path, topics, plugin=StoragePlugin.MCAP):
    with Writer(path, version=9, storage_plugin=plugin) as bag:
        for topic, encoding in topics.items():
            kind = message(picture(0), encoding).__msgtype__
            connection = bag.add_connection(topic, kind, typestore=STORE)
            for number in range(COUNT):
                rgb = picture(number)[:, :: -1 if "right" in topic else 1].copy()
                bag.write(connection, number, STORE.serialize_cdr(message(rgb, encoding), kind))
    return path


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "vidéo frames" / "lap").mkdir(parents=True)
    for number in range(COUNT):
        name = f"frame{number}.{'PNG' if number % 2 else 'bmp'}"
        cv2.imwrite(path / name, picture(number)[..., ::-1])
    return path.parent


def test_a_folder_as_people_keep_it(folder):
    (folder / "notes.txt").write_text("Saturday")
    (folder / "._frame1.png").write_bytes(b"a Mac's leftovers")
    cv2.imwrite(folder / "lens cap.png", np.zeros((9, 9), np.uint8))
    assert_pictures(read_frames(folder, 1), tolerance=1)


def test_a_video(tmp_path):
    write_video({"film": map(picture, range(COUNT))}, path := tmp_path / "a lap.MP4")
    assert_pictures(read_frames(path, 1), tolerance=4)


def test_a_long_recording_is_thinned_evenly(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "LEAST_FRAMES", 5)
    monkeypatch.setattr(frames, "MOST_FRAMES", 10)
    greys = read_frames(write_bag(tmp_path / "bag", {"/cam": "mono8"}), 1)[:, 0, -1, 0]
    assert len(greys) == 10
    assert greys[-1] > 205
    assert np.diff(greys).max() <= 16


@pytest.mark.parametrize("plugin", StoragePlugin)
@pytest.mark.parametrize("encoding", ["rgb8", "bgra8", "mono8", "png"])
def test_a_bag_or_its_file(tmp_path, plugin, encoding):
    bag = write_bag(tmp_path / "bag", {"/front": encoding}, plugin)
    for path in (bag, next(bag.glob("bag*"))):
        assert_pictures(read_frames(path, 1), tolerance=1)


def test_our_own_topics_are_found_and_others_must_be_chosen(tmp_path):
    ours = write_bag(
        tmp_path / "ours", {f"/a/{eye}/image_raw": "rgb8" for eye in ("right", "camera")}
    )
    stereo = read_frames(ours, 2)
    assert (stereo[..., 0] == stereo[:, :, ::-1, 1]).all()
    assert_pictures(stereo[..., :1])
    assert_pictures(read_frames(ours, 1))
    other = write_bag(tmp_path / "other", {"/front": "rgb8", "/depth": "16UC1"})
    assert_pictures(read_frames(other, 1, "front"))
    for topic, problem in {
        None: "/depth, /front; choose",
        "frnt": "did you mean",
        "depth": "16UC1",
    }.items():
        with pytest.raises(InputError, match=problem):
            read_frames(other, 1, topic)


def test_bad_input_is_named(folder, tmp_path):
    def refused(path, problem, cameras=1):
        with pytest.raises(InputError, match=problem):
            read_frames(path, cameras)

    refused(tmp_path / "nothing", "does not exist")
    refused(folder, "left and right side by side", cameras=2)
    for name, problem in {
        "lap.mp4": "is not a video",
        "lap.mcap": "not a ROS 2 bag",
        "lap.db3": "not a ROS 2 bag",
    }.items():
        (tmp_path / name).write_bytes(b"nonsense" * 50)
        refused(tmp_path / name, problem)
    for file in folder.rglob("*.bmp"):
        cv2.imwrite(file, picture(0))
    refused(folder, "has 31 distinct")
    (folder / "cut short.jpg").write_bytes(b"")
    refused(folder, "cut short.jpg is damaged")
