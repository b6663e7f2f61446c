<!-- A dog-like quadruped of 330 g with eight micro servos, at the size of common kits.
     It is drawn standing. A positive angle swings a limb backward. -->
<mujoco model="quadruped">
  <default>
    <joint axis="0 1 0" range="-80 80"/>
    <geom type="capsule" size="0.006"/>
    <default class="thigh"><geom fromto="0 0 0 -0.025 0 -0.043" mass="0.018"/></default>
    <default class="shin"><geom fromto="0 0 0 0.025 0 -0.043" mass="0.006"/></default>
  </default>
  <worldbody>
    <body name="trunk">
      <geom type="box" size="0.07 0.035 0.015" mass="0.234"/>
      <body pos="0.06 0.045 0">
        <joint name="front_left_hip"/>
        <geom class="thigh"/>
        <body pos="-0.025 0 -0.043">
          <joint name="front_left_knee"/>
          <geom class="shin"/>
        </body>
      </body>
      <body pos="0.06 -0.045 0">
        <joint name="front_right_hip"/>
        <geom class="thigh"/>
        <body pos="-0.025 0 -0.043">
          <joint name="front_right_knee"/>
          <geom class="shin"/>
        </body>
      </body>
      <body pos="-0.06 0.045 0">
        <joint name="rear_left_hip"/>
        <geom class="thigh"/>
        <body pos="-0.025 0 -0.043">
          <joint name="rear_left_knee"/>
          <geom class="shin"/>
        </body>
      </body>
      <body pos="-0.06 -0.045 0">
        <joint name="rear_right_hip"/>
        <geom class="thigh"/>
        <body pos="-0.025 0 -0.043">
          <joint name="rear_right_knee"/>
          <geom class="shin"/>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
