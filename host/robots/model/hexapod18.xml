<!-- A hexapod of 1.9 kg with eighteen standard servos, at the size of common kits. It is drawn standing.
     A positive angle swings a coxa forward, lowers a femur, and folds a tibia in. -->
<mujoco model="hexapod18">
  <default>
    <joint axis="0 1 0" range="-70 70"/>
    <geom type="capsule"/>
    <default class="coxa"><geom fromto="0 0 0 0.04 0 0" size="0.016" mass="0.075"/></default>
    <default class="femur"><geom fromto="0 0 0 0.08 0 0.015" size="0.009" mass="0.02"/></default>
    <default class="tibia"><geom fromto="0 0 0 0.015 0 -0.115" size="0.007" mass="0.075"/></default>
  </default>
  <worldbody>
    <body name="trunk">
      <geom type="box" size="0.1 0.055 0.022" mass="0.88"/>
      <body pos="0.09 0.05 0" euler="0 0 60">
        <joint name="left_front_coxa" axis="0 0 -1"/>
        <geom class="coxa"/>
        <body pos="0.04 0 0">
          <joint name="left_front_femur"/>
          <geom class="femur"/>
          <body pos="0.08 0 0.015">
            <joint name="left_front_tibia"/>
            <geom class="tibia"/>
          </body>
        </body>
      </body>
      <body pos="0 0.07 0" euler="0 0 90">
        <joint name="left_middle_coxa" axis="0 0 -1"/>
        <geom class="coxa"/>
        <body pos="0.04 0 0">
          <joint name="left_middle_femur"/>
          <geom class="femur"/>
          <body pos="0.08 0 0.015">
            <joint name="left_middle_tibia"/>
            <geom class="tibia"/>
          </body>
        </body>
      </body>
      <body pos="-0.09 0.05 0" euler="0 0 120">
        <joint name="left_rear_coxa" axis="0 0 -1"/>
        <geom class="coxa"/>
        <body pos="0.04 0 0">
          <joint name="left_rear_femur"/>
          <geom class="femur"/>
          <body pos="0.08 0 0.015">
            <joint name="left_rear_tibia"/>
            <geom class="tibia"/>
          </body>
        </body>
      </body>
      <body pos="0.09 -0.05 0" euler="0 0 -60">
        <joint name="right_front_coxa" axis="0 0 1"/>
        <geom class="coxa"/>
        <body pos="0.04 0 0">
          <joint name="right_front_femur"/>
          <geom class="femur"/>
          <body pos="0.08 0 0.015">
            <joint name="right_front_tibia"/>
            <geom class="tibia"/>
          </body>
        </body>
      </body>
      <body pos="0 -0.07 0" euler="0 0 -90">
        <joint name="right_middle_coxa" axis="0 0 1"/>
        <geom class="coxa"/>
        <body pos="0.04 0 0">
          <joint name="right_middle_femur"/>
          <geom class="femur"/>
          <body pos="0.08 0 0.015">
            <joint name="right_middle_tibia"/>
            <geom class="tibia"/>
          </body>
        </body>
      </body>
      <body pos="-0.09 -0.05 0" euler="0 0 -120">
        <joint name="right_rear_coxa" axis="0 0 1"/>
        <geom class="coxa"/>
        <body pos="0.04 0 0">
          <joint name="right_rear_femur"/>
          <geom class="femur"/>
          <body pos="0.08 0 0.015">
            <joint name="right_rear_tibia"/>
            <geom class="tibia"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
