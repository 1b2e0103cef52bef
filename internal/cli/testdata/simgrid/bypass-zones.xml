<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="all" routing="Full">
    <zone id="outer" routing="Full">
      <zone id="inner" routing="Full"><host id="a" speed="1Gf"/></zone>
    </zone>
    <zone id="other" routing="Full"><host id="b" speed="1Gf"/></zone>
    <link id="slow" bandwidth="100MBps" latency="1us"/>
    <link id="fast" bandwidth="1GBps" latency="1us"/>
    <zoneRoute src="outer" dst="other" gw_src="a" gw_dst="b"><link_ctn id="slow"/></zoneRoute>
    <bypassZoneRoute src="inner" dst="other" gw_src="a" gw_dst="b"><link_ctn id="fast"/></bypassZoneRoute>
  </zone>
</platform>
