"""The compiled batch simulator: dynamics, camera and lidar."""
