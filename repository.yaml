name: Locutor
