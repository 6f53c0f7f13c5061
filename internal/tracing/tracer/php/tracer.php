<?php

declare(strict_types=1);

namespace Flightdeck;

require __DIR__ . '/Report.php';
require __DIR__ . '/Server.php';
require __DIR__ . '/Source.php';
require __DIR__ . '/Span.php';

// The other classes are loaded on demand. This autoloader comes first, so the service's own are never asked for them.
spl_autoload_register(static function (string $class): void {
    if (str_starts_with($class, 'Flightdeck\\')) {
        require __DIR__ . '/' . substr($class, strlen('Flightdeck\\')) . '.php';
    }
});
