package samples

// Tables is a fork and a join on a star of four hosts, as `cutthrough tables` writes it.
const Tables = `host,stage,table,index,address,size_bytes,route,to,dest_index,turn,turns,buffers,stride_bytes,takes,delay,dest_table,role,start,every,blocks,rate,time,work,queue,deadline,format
n0,left,transmit,0,0x40000000,64000,1,n1,0,0,1,2,64000,,,,0,0 s,2 ms,4,,,,,9 ms,2
n0,left,transmit,1,0x40000000,64000,2,n2,0,0,1,2,64000,,,,0,0 s,2 ms,4,,,,,9 ms,2
n1,filter,receive,0,0x70000000,64000,,,,,,2,64000,1,0,,1,,,,,,1.5 Mflop,3,9 ms,2
n1,filter,transmit,0,0x40000000,1500,2,n2,1,0,1,2,1500,,,,1,,,,,,1.5 Mflop,3,9 ms,2
n2,sum,receive,0,0x70000000,64000,,,,,,4,64000,2,0,,2,,,,80 MB/s,25 us,,,9 ms,2
n2,sum,receive,1,0x70100000,1500,,,,,,5,1500,2,1,,2,,,,80 MB/s,25 us,,,9 ms,2
`
