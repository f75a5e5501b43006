// Lets SIGINT, SIGTERM and SIGUSR1 end a run in good order.
#pragma once

namespace simrun {

// From now on the first of these signals only makes stop_requested() true; a second ends the process with status 1.
// A closed pipe or a limit on file size becomes an error of the write, and no signal.
void catch_stop_signals();

bool stop_requested();

}  // namespace simrun
