<?php

// Stands in for the service's router script, because PHP runs no auto_prepend_file before a router.

declare(strict_types=1);

namespace Flightdeck;

require_once __DIR__ . '/tracer.php';

return require Source::of(Server::route((string) getenv('FLIGHTDECK_HOPS_ROUTER'), __FILE__), '');
