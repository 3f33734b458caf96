<?xml version="1.0" encoding="UTF-8"?>
<!-- The two model formats that shared-mime-info does not name. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/x-ply">
    <comment>PLY 3D model</comment>
    <glob pattern="*.ply"/>
  </mime-type>
  <mime-type type="model/x-off">
    <comment>OFF 3D model</comment>
    <glob pattern="*.off"/>
  </mime-type>
</mime-info>
