# All the cores of this machine, going on with other conditions when one fails.
cores: all
keep-going: true
