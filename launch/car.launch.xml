<!-- A policy drives a physical car, once it is switched on:
     ros2 service call /driver/enable std_srvs/srv/SetBool "{data: true}" -->
<launch>
  <arg name="policy" description="An ONNX file from slipstream export"/>
  <arg name="deepracer" default="false" description="Use a DeepRacer's topics and servo message"/>
  <arg name="max_speed_mps" default="1.0" description="The speed limit"/>
  <arg name="trim_deg" default="0.0" description="Added to the steering; left is positive"/>
  <arg name="enabled" default="false" description="Drive at once, without the enable service"/>
  <arg name="stale_s" default="0.14" description="Stop after this long without usable input"/>
  <arg name="sync_s" default="0.12" description="How far another sensor's stamp may be from the camera's"/>
  <arg name="compressed" default="false" description="Whether the camera topics are CompressedImage"/>
  <arg name="right_camera" default="right/image_raw" description="The right camera's topic, with stereo"/>
  <arg name="wheelbase_m" default="0.164" description="Turns steering into a twist's yaw rate"/>
  <arg name="full_throttle_mps" default="4.0" description="The speed at a servo throttle of 1"/>
  <arg name="namespace" default="/" description="Of the node"/>

  <arg name="camera" default="$(if $(var deepracer) /camera_pkg/display_mjpeg camera/image_raw)"
       description="The camera's topic; the left one, with stereo"/>
  <arg name="scan" default="$(if $(var deepracer) /rplidar_ros/scan scan)" description="The lidar's topic"/>
  <arg name="drive" default="$(if $(var deepracer) /ctrl_pkg/servo_msg cmd_vel)" description="The commands' topic"/>
  <arg name="command" default="$(if $(var deepracer) servo twist)" description="twist, twist_stamped or servo"/>

  <node pkg="slipstream_ros" exec="driver" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param name="policy" value="$(var policy)" type="str"/>
    <param name="command" value="$(var command)" type="str"/>
    <param name="enabled" value="$(var enabled)" type="bool"/>
    <param name="compressed" value="$(var compressed)" type="bool"/>
    <param name="max_speed_mps" value="$(var max_speed_mps)" type="float"/>
    <param name="trim_deg" value="$(var trim_deg)" type="float"/>
    <param name="stale_s" value="$(var stale_s)" type="float"/>
    <param name="sync_s" value="$(var sync_s)" type="float"/>
    <param name="wheelbase_m" value="$(var wheelbase_m)" type="float"/>
    <param name="full_throttle_mps" value="$(var full_throttle_mps)" type="float"/>
    <remap from="camera/image_raw" to="$(var camera)"/>
    <remap from="camera/image_raw/compressed" to="$(var camera)"/>
    <remap from="right/image_raw" to="$(var right_camera)"/>
    <remap from="right/image_raw/compressed" to="$(var right_camera)"/>
    <remap from="scan" to="$(var scan)"/>
    <remap from="drive" to="$(var drive)"/>
  </node>
</launch>
