from window_monkey import open_files, play_round


def test_two_thousand_random_commands_break_nothing_and_leak_nothing(view):
    with view("plummer", "--bodies", 300, "--threads", 1, size="640x360") as window:
        play_round(window, seed=1, commands=700)
        heap, files = window["heap_bytes"], open_files(window)
        play_round(window, seed=2, commands=1400)
        assert window["heap_bytes"] < heap + 8e6
        assert open_files(window) == files
