# Inside new namespaces, makes the whole system read-only, adds the given mounts, and runs a command as its first process.
# Usage: perl mounts.pl FOLDER [rw|ro|dev SOURCE TARGET]... -- COMMAND...
#
# This is what bubblewrap would do. It is Perl because Node.js cannot make these calls, and git already brings Perl.
# The calls came with Linux 5.12, and have the same numbers on every processor.
use strict;

my ($OPEN_TREE, $MOVE_MOUNT, $FSOPEN, $FSCONFIG, $FSMOUNT, $MOUNT_SETATTR) = (428, 429, 430, 431, 432, 442);
my ($HERE, $CLONE, $CLOSE_ON_EXEC, $EMPTY_PATH, $RECURSIVE) = (-100, 1, 0x80000, 0x1000, 0x8000);
my ($SET_STRING, $CREATE, $FROM_DESCRIPTOR, $READ_ONLY) = (1, 6, 4, 1);

sub fail { print STDERR "closed-loop-mounts: $_[0]: $!\n"; exit 125 }

sub call {
    my ($what, $number, @arguments) = @_;
    my $result = syscall($number, @arguments);
    return $result >= 0 ? $result : fail($what);
}

sub set_read_only {
    my ($descriptor, $path, $flags, $is_on) = @_;
    my $attributes = pack('Q4', $is_on ? ($READ_ONLY, 0) : (0, $READ_ONLY), 0, 0);
    call("read-only $path", $MOUNT_SETATTR, $descriptor, $path, $flags, $attributes, length $attributes);
}

sub detach {
    my ($kind, $source, $target) = @_;
    my $tree = call($source, $OPEN_TREE, $HERE, $source, $CLONE | $CLOSE_ON_EXEC | $RECURSIVE);
    set_read_only($tree, '', $EMPTY_PATH | $RECURSIVE, 1) if $kind eq 'ro';
    return [$tree, $target, -d $source];
}

sub attach {
    my ($tree, $target, $is_folder) = @{$_[0]};
    if (!-e $target) { $is_folder ? mkdir $target : open(my $blank, '>', $target) }
    call($target, $MOVE_MOUNT, $tree, '', $HERE, $target, $FROM_DESCRIPTOR);
}

sub new_file_system {
    my ($type, $target, %options) = @_;
    my $context = call($type, $FSOPEN, $type, 1);
    call($type, $FSCONFIG, $context, $SET_STRING, $_, $options{$_}, 0) for keys %options;
    call($type, $FSCONFIG, $context, $CREATE, 0, 0, 0);
    return [call($type, $FSMOUNT, $context, 1, 0), $target, 1];
}

sub raise_loopback {
    my ($INET, $DATAGRAM, $SET_FLAGS, $UP_AND_RUNNING) = (2, 2, 0x8914, 0x41);
    socket(my $socket, $INET, $DATAGRAM, 0) or fail('socket');
    # It is refused where the network is the machine's own, whose loopback is up.
    ioctl($socket, $SET_FLAGS, my $request = pack('a16 s x22', 'lo', $UP_AND_RUNNING));
}

my $folder = shift @ARGV;
# Every source is taken before anything is covered. /dev is made anew, without the disks.
# It gets a mode, as a new one is sticky, and there `> /dev/null` is refused to all but the device's owner.
my @mounts = new_file_system('tmpfs', '/dev', mode => '0755');
push @mounts, new_file_system('devpts', '/dev/pts', ptmxmode => '0666');
push @mounts, map { detach('dev', $_, $_) } grep { -e } map { "/dev/$_" } qw(null zero full random urandom tty);
push @mounts, detach(splice @ARGV, 0, 3) while $ARGV[0] ne '--';
shift @ARGV;

set_read_only($HERE, '/', $RECURSIVE, 1);
set_read_only($HERE, '/proc', 0, 0);
attach($_) for detach('ro', '/proc/sys', '/proc/sys'), @mounts;
my %links = (fd => '/proc/self/fd', ptmx => 'pts/ptmx', stdin => 'fd/0', stdout => 'fd/1', stderr => 'fd/2');
symlink $links{$_}, "/dev/$_" for keys %links;
set_read_only($HERE, '/dev', 0, 1);
raise_loopback();
chdir $folder or fail($folder);
delete $ENV{PERL_BADLANG};

# The first process adopts orphans, and its end is the end of them all.
my $command = fork // fail('fork');
exec { $ARGV[0] } @ARGV or fail($ARGV[0]) unless $command;
1 until wait == $command;
exit($? & 127 ? 128 + ($? & 127) : $? >> 8);
