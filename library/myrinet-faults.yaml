# A Myrinet loses a trunk in mid-run, and gets it back. The mapper notices both and hands out new routes, while the
# interfaces resend what the dead link and bit errors took. The cabling and the faults are made up. Try:
#   --set machine.nic.reliable=null                      messages are lost, and counted
#   --set 'machine.faults.outages.0.link=s0:[4-5]' --set machine.faults.outages.0.until=null      no path is left
cutthrough: 1
description: The mapper and resends carry traffic round a failed link
include: myrinet-2000
machine:
  topology:
    kind: wired
    hosts: ["n[0-7]"]
    switches: {"s[0-3]": 8}
    cables:
      - n[0-7] -- s[0-3]:[0-1]
      - s[0-3]:4 -- s[1-3,0]:5
  mapper: {pause: 10 ms, largest_switch: 8}
  faults:
    bit_error_rate: 1e-8
    outages:
      - {link: "s0:4", at: 50 ms, until: 200 ms}
workload: {kind: traffic, size: 4 KiB, load: 0.05, measure: 300 ms}
