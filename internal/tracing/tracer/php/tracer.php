<?php

declare(strict_types=1);

namespace Flightdeck;

require __DIR__ . '/Report.php';
require __DIR__ . '/Server.php';
require __DIR__ . '/Source.php';
require __DIR__ . '/Span.php';

// The rest are loaded if needed, ahead of the service's own loaders, which would otherwise be asked for them.
spl_autoload_register(static function (string $class): void {
    if (str_starts_with($class, 'Flightdeck\\')) {
        require __DIR__ . '/' . substr($class, strlen('Flightdeck\\')) . '.php';
    }
});
