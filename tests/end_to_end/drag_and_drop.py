"""Drops a file on an X11 window, as a file manager does by the XDND protocol."""

from contextlib import closing

from Xlib import X, display
from Xlib.protocol import event


def drop_file(window, path):
    with closing(display.Display(window.environment["DISPLAY"])) as server:
        atom = server.intern_atom
        source = server.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        target = server.create_resource_object("window", int(window.id))
        uri_list, version = atom("text/uri-list"), 5
        for name, data in [
            ("XdndEnter", [source.id, version << 24, uri_list, 0, 0]),
            ("XdndDrop", [source.id, 0, X.CurrentTime, 0, 0]),
        ]:
            target.send_event(
                event.ClientMessage(window=target, client_type=atom(name), data=(32, data))
            )
        while (request := server.next_event()).type != X.SelectionRequest:
            pass
        target.change_property(request.property, uri_list, 8, path.as_uri().encode() + b"\r\n")
        fields = ["time", "requestor", "selection", "target", "property"]
        target.send_event(event.SelectionNotify(**{key: getattr(request, key) for key in fields}))
        server.next_event()  # XdndFinished
    return window.settle()
