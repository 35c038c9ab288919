"""The YAML presets, installed as the package `slipstream_configs`."""
