<?php

declare(strict_types=1);

namespace Flightdeck;

// Ahead of the service's own loaders, which would otherwise be asked for these classes.
spl_autoload_register(static function (string $class): void {
    if (str_starts_with($class, 'Flightdeck\\')) {
        require __DIR__ . '/' . substr($class, strlen('Flightdeck\\')) . '.php';
    }
});
