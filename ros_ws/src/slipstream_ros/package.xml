<?xml version="1.0"?>
<package format="3">
  <name>slipstream_ros</name>
  <version>0.1.0</version>
  <description>Simulator, trainer and driver nodes for camera-driven racing</description>
  <maintainer email="maintainers@slipstream.invalid">The Slipstream project</maintainer>
  <license>Apache-2.0</license>

  <!-- pip provides onnxruntime, and for the simulator and trainer nodes slipstream-racing. -->
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
