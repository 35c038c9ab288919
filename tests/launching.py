"""The launch files, read without `ros2`."""

import re
from xml.etree import ElementTree

import yaml
from processes import node_command


def nodes_of(installed, file, **given):
    """The command of each of a launch file's nodes whose condition holds, by executable."""
    launch = ElementTree.parse(installed / "share" / "slipstream_ros" / "launch" / file).getroot()
    values = {arg.get("name"): arg.get("default") for arg in launch.iter("arg")} | given

    def value(element, attribute):
        text = re.sub(r"\$\(var (\w+)\)", lambda name: str(values[name[1]]), element.get(attribute))
        return text if element.get("type", "str") == "str" else yaml.safe_load(text)

    return {
        node.get("exec"): node_command(
            None,
            value(node, "namespace"),
            {each.get("name"): value(each, "value") for each in node.iter("param")},
            installed / "lib" / node.get("pkg") / node.get("exec"),
        )
        for node in launch.iter("node")
        if "if" not in node.attrib or yaml.safe_load(value(node, "if"))
    }


def lap_times(log):
    return [float(time) for time in re.findall(r"Lap \d+: ([\d.]+) s", log)]
