"""The sensor protocols. To add one, write a file with a `Protocol` in it, and list that here."""

from ppg_bridge.decoders import berrymed, contec_legacy, contec_v7, fed, framed, nonin, polar, text
from ppg_bridge.decoders.protocol import Protocol

# Detection tries them in this order, so those that random bytes could pass for come last.
PROTOCOLS: dict[str, Protocol] = {
    protocol.name: protocol
    for protocol in (
        fed.PROTOCOL,
        polar.PROTOCOL,
        framed.PROTOCOL,
        nonin.FORMAT_2,
        nonin.FORMAT_7,
        contec_v7.PROTOCOL,
        contec_legacy.PROTOCOL,
        berrymed.PROTOCOL,
        text.PROTOCOL,
    )
}

WIRED = [name for name, protocol in PROTOCOLS.items() if protocol.lines]
"""Those that a device speaks on a serial line."""
