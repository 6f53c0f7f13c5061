<?php

/*
 * Flightdeck's tracer for PHP, loaded as auto_prepend_file. It runs the requested script itself,
 * since that is the only way to see the script's calls without an extension.
 */

declare(strict_types=1);

namespace Flightdeck;

require_once __DIR__ . '/tracer.php';

if (PHP_SAPI === 'cli-server' && !Server::awaitsRouter()) {
    Server::begin();
    Server::$script = Source::of($_SERVER['SCRIPT_FILENAME'], '');
    if (Server::$script !== $_SERVER['SCRIPT_FILENAME']) {
        require Server::$script;
        if (ini_get('auto_append_file')) {
            require ini_get('auto_append_file');
        }
        exit;
    }
}
