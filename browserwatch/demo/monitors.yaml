# The demo reloads this file when you save it.
defaults:
  every: 3s
  exclude: [.viewers]        # a different number on every visit
  labels: {shop: demo}

monitors:
  espresso:
    title: Espresso machine
    url: http://shop.example/product/espresso
    values:
      price: {select: .price, type: number, alert: [change, {below: 400}]}
      stock: .stock

  grinder:
    title: Burr grinder
    url: http://shop.example/product/grinder
    values:
      price: {select: .price, type: number, alert: {moves_by: 5%}}
      left: {select: .stock, type: number, optional: true, alert: never}

  catalogue:
    title: Catalogue
    url: http://shop.example/
    every: 10s
    values:
      prices: {rows: tr, key: th, select: .cost, type: number, alert: never}
      in_stock: {select: .stock, regex: In stock, type: count}
