<!-- A policy races in real time, and lap times are printed. With no policy, one is trained first. -->
<launch>
  <arg name="config" default="time_trial" description="A preset or a YAML file, such as obstacles or head_to_bot"/>
  <arg name="track" default="" description="A built-in name, random:SEED or a file; if empty, the config's"/>
  <arg name="sensors" default="" description="camera or stereo, and optionally ,lidar; if empty, the config's"/>
  <arg name="bots" default="" description="How many bot cars; if empty, the config's"/>
  <arg name="overrides" default="" description="Further key=value settings"/>
  <arg name="simulator" default="gazebo" description="gazebo or twin"/>
  <arg name="look" default="plain" description="plain, or hall or arena in Gazebo"/>
  <arg name="policy" default="" description="An ONNX file; if empty, one is trained in the twin"/>
  <arg name="driver" default="true" description="false leaves the car to a controller of your own"/>
  <arg name="out" default="runs/$(anon race)" description="The run folder, when training"/>
  <arg name="laps" default="0" description="End after this many laps; 0 never ends"/>
  <arg name="gui" default="false" description="Open Gazebo's window"/>
  <arg name="rviz" default="false" description="Open RViz"/>
  <arg name="namespace" default="/" description="Of all nodes and topics"/>

  <!-- The x stands in for empty text, which launch's parser cannot take as an argument. -->
  <let name="train" value="$(equals 'x$(var policy)' x)" if="$(var driver)"/>
  <let name="train" value="false" unless="$(var driver)"/>
  <let name="policy" value="$(var out)/policy.onnx" if="$(var train)"/>

  <node pkg="slipstream_ros" exec="simulator" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param name="config" value="$(var config)" type="str"/>
    <param name="track" value="$(var track)" type="str"/>
    <param name="sensors" value="$(var sensors)" type="str"/>
    <param name="bots" value="$(var bots)" type="str"/>
    <param name="overrides" value="$(var overrides)" type="str"/>
    <param name="simulator" value="$(var simulator)" type="str"/>
    <param name="look" value="$(var look)" type="str"/>
    <param name="gui" value="$(var gui)" type="bool"/>
    <param name="laps" value="$(var laps)" type="int"/>
    <param name="lock_step" value="false" type="bool"/>
  </node>

  <node pkg="slipstream_ros" exec="trainer" namespace="$(var namespace)" output="screen" if="$(var train)">
    <param name="config" value="$(var config)" type="str"/>
    <param name="track" value="$(var track)" type="str"/>
    <param name="sensors" value="$(var sensors)" type="str"/>
    <param name="bots" value="$(var bots)" type="str"/>
    <param name="overrides" value="$(var overrides)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="export" value="$(var policy)" type="str"/>
  </node>

  <node pkg="slipstream_ros" exec="driver" namespace="$(var namespace)" output="screen" on_exit="shutdown" if="$(var driver)">
    <param name="policy" value="$(var policy)" type="str"/>
    <param name="wait_for_policy" value="$(var train)" type="bool"/>
  </node>

  <node pkg="rviz2" exec="rviz2" namespace="$(var namespace)" args="-d $(dirname)/race.rviz" if="$(var rviz)">
    <param name="use_sim_time" value="true" type="bool"/>
    <remap from="/clock" to="clock"/>
    <remap from="/tf" to="tf"/>
    <remap from="/tf_static" to="tf_static"/>
  </node>
</launch>
