// A process may start with a standard stream closed. A file that took that number would get what is printed.
#pragma once

// The same open file under a higher number, if it has such a one. Like `open`, it takes and gives -1 for a failure.
int descriptor_off_streams(int descriptor);
