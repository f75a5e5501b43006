graph [
  directed 0
  node [ id 1 label "K&ouml;ln" graphics [ x 1.0 ] ]
  node [ id 2 ]
  node [ id 3 ]
  node [ id 4 ]
  edge [ source 1 target 2 weight 1.5 ]
  edge [ source 2 target 3 weight 2 ]
  edge [ source 3 target 4 weight 2.5E-1 ]
]
