<!-- A trainer steps a simulator node in lock-step. All ends when the trainer does. -->
<launch>
  <arg name="config" default="time_trial" description="A racing preset or YAML file"/>
  <arg name="track" default="" description="A built-in name, random:SEED or a file; if empty, the config's"/>
  <arg name="overrides" default="" description="Further key=value settings, such as transfer.teachers=RUN"/>
  <arg name="simulator" default="gazebo" description="gazebo or twin"/>
  <arg name="out" default="" description="The run folder; if empty, runs/NAME"/>
  <arg name="resume" default="false" description="Carry on the run in out"/>
  <arg name="gui" default="false" description="Open Gazebo's window, and run in real time"/>
  <arg name="namespace" default="/" description="Of all nodes and topics"/>

  <node pkg="slipstream_ros" exec="simulator" namespace="$(var namespace)" output="screen" respawn="true" respawn_max_retries="3">
    <param name="config" value="$(var config)" type="str"/>
    <param name="track" value="$(var track)" type="str"/>
    <param name="overrides" value="$(var overrides)" type="str"/>
    <param name="simulator" value="$(var simulator)" type="str"/>
    <param name="gui" value="$(var gui)" type="bool"/>
  </node>

  <node pkg="slipstream_ros" exec="trainer" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param name="config" value="$(var config)" type="str"/>
    <param name="track" value="$(var track)" type="str"/>
    <param name="overrides" value="$(var overrides)" type="str"/>
    <param name="simulator" value="ros" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="resume" value="$(var resume)" type="bool"/>
  </node>
</launch>
