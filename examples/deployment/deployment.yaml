Region: eu-west-1
Tags:
  Product: shop
Stacks:
  network:
    Template: network.yaml
    Parameters:
      Cidr: 10.0.0.0/16
  data:
    Template: data.yaml
    Inputs:
      Subnets: network.Subnets
  app:
    Template: app.yaml
