"""The package as colcon builds it. `launch` is a link to the repository's own folder."""

from pathlib import Path

from setuptools import setup

NAME = "slipstream_ros"

setup(
    name=NAME,
    version="0.1.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", sorted(map(str, Path("launch").glob("*.*")))),
    ],
    entry_points={
        "console_scripts": [
            f"{node} = {NAME}.{node}_node:main" for node in ("driver", "simulator", "trainer")
        ],
        "slipstream.simulators": [f"ros = {NAME}.client:RosSimulator"],
    },
)
