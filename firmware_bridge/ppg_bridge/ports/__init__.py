"""Where bytes come from: serial ports and pyserial's URLs, such as sockets."""
