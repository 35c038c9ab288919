"""Slipstream's ROS 2 nodes, and the gymnasium side of their bridge."""
