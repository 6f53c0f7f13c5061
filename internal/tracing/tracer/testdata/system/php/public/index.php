<?php

declare(strict_types=1);

require_once __DIR__ . '/../forward.php';
require_once dirname(__DIR__) . '/forward.php';

$body = (string) file_get_contents('php://input');
$path = strtok($_SERVER['REQUEST_URI'], '?');
if ($path === '/relay') {
    echo $_GET['id'] % 2 === 0 ? 'php ' : 'PHP ', $body === '' ? '' : Shop\forward($body);
} elseif ($path === '/stream') {
    for ($i = 0; $i < 48; $i++) {
        echo str_repeat(chr(48 + $i), 65536);
        flush();
    }
} else {
    echo $path === '/echo' ? $body : implode(' ', [__FILE__, __LINE__, $_SERVER['SCRIPT_FILENAME']]);
}
