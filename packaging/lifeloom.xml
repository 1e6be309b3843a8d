<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-life-pattern">
    <comment>Life pattern</comment>
    <glob pattern="*.rle" weight="60"/>
    <glob pattern="*.rle.gz" weight="60"/>
    <glob pattern="*.mc"/>
    <glob pattern="*.mc.gz" weight="60"/>
    <glob pattern="*.cells"/>
    <glob pattern="*.lif"/>
    <glob pattern="*.life"/>
  </mime-type>
</mime-info>
