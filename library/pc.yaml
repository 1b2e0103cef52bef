# A PC of 2010. With a card of each kind, it shows when a chip of one's own pays (see docs/guides/cost.md):
#
#   cutthrough weigh gravity pc pc-gpu pc-fpga pc-structured-asic pc-asic
#
# Values that are not marked, here and in those files, are from GRAPE-DR's designers. The cards' params stand here, so that
# one --set serves all five machines.
cutthrough: 1
description: A PC of 2010, against which "cutthrough weigh gravity pc pc-gpu ..." sets cards of four kinds
network: flow
params:
  gpu_price: 2500 USD                 # assumed, of a card
  chips: 4                            # on a card of structured ASICs; assumed for the other pipelines
  board_price: 500 USD                # assumed: such a card without its chips
  structured_price: 100 USD           # assumed, of a chip; the prices of the other two follow from it
  structured_pipelines: 150           # the middle of the 100 to 200 that were planned
  structured_clock: 350 MHz           # the middle of 300 to 400 MHz
  asic_initial_cost: 10 MUSD          # at 40 nm it is over this
  bus: {bandwidth: 4 GB/s, setup: 10 us}    # PCIe x16 Gen 1, assumed for every card, as is the set-up
machine:
  ranks_per_host: 1
  node:
    cores: 4                          # a Core i7 at about 3 GHz
    speed: 12 Gflop/s
    memory: 24 GB                     # assumed, as are the next six
    memory_bandwidth: 12.8 GB/s
    core_memory_bandwidth: 8 GB/s
    cache: 8 MiB
    power: 200 W
    idle_power: 80 W
    price: 1000 USD
  loopback: {bandwidth: 5 GB/s}       # assumed
  linear_algebra: {threads: 4}
  economics: {lifetime: 5 years, electricity: 1000 USD/kW/year}
  link: {bandwidth: 1 Gb/s, latency: 20 us}       # assumed; one host has no use for it
  nic: {mtu: 1500 B}                  # Ethernet's
  topology: {kind: star, hosts: 1}
