package localpg

// settings go on the command line, where no configuration file can undo them.
var settings = []string{
	"--listen_addresses=",
	"--port=" + port,
	"--unix_socket_permissions=0700",

	"--fsync=on",
	"--synchronous_commit=on",
	"--full_page_writes=on",

	"--max_connections=300",
	"--shared_buffers=128MB",
	"--max_wal_size=2GB",
	"--jit=off",

	// A statement's error can quote its parameters in the message itself, so
	// errors go to the client alone. For this setting LOG ranks above ERROR.
	"--log_min_messages=log",
	"--log_min_error_statement=panic",
	"--log_error_verbosity=terse",
	"--log_statement=none",
	"--log_parameter_max_length=0",
	"--log_parameter_max_length_on_error=0",
	"--log_destination=stderr",
	"--logging_collector=off",
}
