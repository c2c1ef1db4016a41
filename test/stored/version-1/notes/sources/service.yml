port: 8443
