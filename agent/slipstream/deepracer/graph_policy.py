"""A DeepRacer model as a policy, which can be evaluated and can teach."""

import torch
from torch import Tensor, nn

from slipstream.deepracer.archive import Model
from slipstream.deepracer.frozen_graph import FrozenGraph, input_name, output_name
from slipstream.deepracer.metadata import SENSORS, Ranges, Sectors
from slipstream.errors import InputError
from slipstream.policy.heads import make_head
from slipstream.policy.policy import Policy, Senses
from slipstream.policy.preprocessing import Preprocessor
from slipstream.policy.settings import NetworkSettings
from slipstream.policy.spec import PolicySpec, describe_action, describe_inputs
from slipstream.policy.weights import seeded
from slipstream_sim.racing.actions import Actions
from slipstream_sim.racing.race import observation_space
from slipstream_sim.racing.settings import RaceSettings
from slipstream_sim.racing.vehicle import LIDAR

# A frozen graph has no spread, so a teacher of continuous actions explores as our presets do.
_NO_NETWORK = NetworkSettings(convolutions=[], dense=[], initial_std=0.4)
_BINARY_SECTORS = Sectors(num_sectors=8, num_values_per_sector=1, clipping_dist=0.5)


class _Raw(Preprocessor):
    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.shape = shape

    def forward(self, raw: Tensor) -> Tensor:
        return raw.reshape(-1, *self.shape).float()


class _BySector(Preprocessor):
    """For each sector, a one-hot code of its nearest distance, or zeros if nothing is near."""

    def __init__(self, sectors: Sectors) -> None:
        super().__init__()
        if LIDAR.beams % sectors.num_sectors:
            raise InputError(f"num_sectors must divide the lidar's {LIDAR.beams} beams")
        self._sectors = sectors
        self.shape = (sectors.num_sectors * sectors.num_values_per_sector,)

    def forward(self, raw: Tensor) -> Tensor:
        count, bins = self._sectors.num_sectors, self._sectors.num_values_per_sector
        nearest = raw.reshape(-1, count, LIDAR.beams // count).amin(dim=2, keepdim=True)
        codes = nearest * bins // self._sectors.clipping_dist == torch.arange(bins).to(raw)
        return (codes & (nearest < LIDAR.max_range_m)).flatten(1).float()


class GraphPolicy(Policy):
    """The graph is its actor, and its head only carries the graph's outputs over."""

    def __init__(self, model: Model) -> None:
        metadata = model.metadata
        race = RaceSettings.parse(metadata.race())
        actions = Actions(race.actions)
        inputs = describe_inputs(observation_space(race.sensors))
        action = describe_action(actions.space, actions.controls)
        with seeded(0):
            super().__init__(
                PolicySpec(inputs=inputs, action=action, state_size=0, network=_NO_NETWORK)
            )

        sectors = {
            "SECTOR_LIDAR": _BINARY_SECTORS,
            "DISCRETIZED_SECTOR_LIDAR": metadata.lidar_config,
        }
        stages: dict[str, Preprocessor] = {}
        shapes = {}
        for sensor in metadata.sensor:
            name = "lidar" if SENSORS[sensor] == "lidar" else "camera"
            stages[name] = (
                _BySector(sectors[sensor]) if sensor in sectors else _Raw(inputs[name].shape)
            )
            shapes[input_name(sensor, metadata.training_algorithm)] = stages[name].shape
        self.senses = Senses(stages)
        graph = FrozenGraph(model.graph, shapes, output_name(metadata.training_algorithm))

        space = metadata.action_space
        if graph.size != (expected := 2 if isinstance(space, Ranges) else len(space)):
            raise InputError(f"it has {graph.size} outputs, and its metadata calls for {expected}")
        squash = nn.Tanh() if metadata.training_algorithm == "sac" else nn.Identity()
        self.actor = nn.Sequential(graph, squash)  # type: ignore[assignment]
        with seeded(0):
            self.head = make_head(graph.size, self.spec)
        self.requires_grad_(False).eval()

        (layer,) = (each for each in self.head.children() if isinstance(each, nn.Linear))
        layer.weight.copy_(torch.eye(*layer.weight.shape))
        if isinstance(space, Ranges):
            # The race's steering range may be narrower than the one that the outputs span.
            theirs, (low, high) = space.steering_angle, actions.controls[:, 0]
            layer.weight[0, 0] = (theirs.high - theirs.low) / (high - low)
            layer.bias[0] = (theirs.high + theirs.low - high - low) / (high - low)
