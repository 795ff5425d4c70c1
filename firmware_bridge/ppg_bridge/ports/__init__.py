"""Where bytes come from: serial ports, pyserial's URLs such as sockets, Bluetooth, or a caller."""
